//! Odds for dice and tasks that are only being thought about. They are worked out away from the tables' threads.

use axum::Json;
use rollbook_protocol::{
    api::{DiceOdds, DiceQuestion},
    refusal::Decided,
    tasks::{
        complex::{ComplexOdds, ComplexQuestion},
        dynamic::{DynamicOdds, DynamicQuestion},
    },
};
use tokio::sync::Semaphore;

use super::failure::{Answer, Sent};

/// Anyone may ask, so all of them together get one core at most.
static TURN: Semaphore = Semaphore::const_new(1);

async fn work_out<T: Send + 'static>(odds: impl FnOnce() -> Decided<T> + Send + 'static) -> Answer<Json<T>> {
    let turn = TURN.acquire().await;
    let (odds, _) = tokio::task::spawn_blocking(move || (odds(), drop(turn))).await.expect("odds do not panic");
    Ok(Json(odds?))
}

pub async fn dice(Sent(question): Sent<DiceQuestion>) -> Answer<Json<DiceOdds>> {
    work_out(move || question.odds()).await
}

pub async fn complex(Sent(question): Sent<ComplexQuestion>) -> Answer<Json<ComplexOdds>> {
    work_out(move || question.odds()).await
}

pub async fn dynamic(Sent(question): Sent<DynamicQuestion>) -> Answer<Json<DynamicOdds>> {
    work_out(move || question.odds()).await
}
