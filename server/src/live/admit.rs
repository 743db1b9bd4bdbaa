//! Entries that come through HTTP. The credential is checked in the table's own turn, so a link that was just
//! withdrawn cannot slip in.

use rollbook_protocol::{
    ids::{Hash, Millis, SeatId},
    ledger::Entry,
    refusal::Decided,
    require,
    table::{Admission, HOST, Posts, Role},
};

use crate::{
    book::Book,
    log::{Kept, Private},
};

pub struct Errand {
    pub purpose: Purpose,
    pub private: Private,
}

/// `by` is a token's fingerprint, or `None` for the host.
pub enum Purpose {
    Create { name: String, gm: String },
    Join { invite: String, name: String },
    Request { invite: String, seat: SeatId, code: String },
    Reissue { by: Option<Hash>, seat: SeatId },
    SetWebhook { by: Option<Hash>, posts: Option<Posts> },
    Restore,
}

impl Errand {
    /// Makes the next entry, without applying it.
    pub fn decide(&self, book: &Book, at: Millis) -> Decided<(Kept, Entry)> {
        let sender = |by: &Option<Hash>| by.map_or(Ok(HOST), |token| book.seat(token).map(|seat| seat.id));
        let admission = match &self.purpose {
            Purpose::Create { name, gm } => Admission::Create { name: name.clone(), gm: gm.clone() },
            Purpose::Join { invite, name } => Admission::Join { name: name.clone(), role: book.invited(invite)? },
            Purpose::Request { invite, seat, code } => {
                let plays = book.invited(invite)? == Role::Player;
                require!(plays, NotAllowed, "A watch link cannot ask for a player's seat. Use the invite link.");
                Admission::Request { seat: *seat, code: code.clone() }
            }
            Purpose::Reissue { by, seat } => Admission::Reissue { by: sender(by)?, seat: *seat },
            Purpose::SetWebhook { by, posts } => Admission::SetWebhook { by: sender(by)?, posts: *posts },
            Purpose::Restore => Admission::Restore,
        };
        let (record, entry) = book.table.admit(&self.private.secret.unwrap_or(book.access.secret), at, &admission)?;
        Ok((Kept { record, private: Some(Box::new(self.private.clone())) }, entry))
    }
}
