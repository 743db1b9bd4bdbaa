//! The browser app, served from the binary, and the QR codes that it shows.

use axum::{
    Json, Router,
    extract::Path,
    http::{HeaderMap, HeaderValue, StatusCode, header},
    middleware::map_response,
    response::{IntoResponse, Response},
    routing::{get, post},
};
use qrcode::{QrCode, render::svg};
use rollbook_protocol::{limits, refusal::Code, require};
use rust_embed::Embed;

use super::{aside::aside, failure::Answer};

#[derive(Embed)]
#[folder = "web"]
struct Files;

/// Trusted Types with no policy make the browser refuse every way of turning a string into markup or code.
const CONTENT_SECURITY_POLICY: &str = "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; \
    form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

const SAFETY_HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", CONTENT_SECURITY_POLICY),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
    ("referrer-policy", "no-referrer"),
    ("cross-origin-resource-policy", "same-origin"),
    ("permissions-policy", "camera=(), microphone=(), geolocation=()"),
];

pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    Router::new()
        .route("/", get(async |asked: HeaderMap| file("index.html", &asked)))
        .route("/app/{*name}", get(async |Path(name): Path<String>, asked: HeaderMap| file(&name, &asked)))
        .route("/api/qr", post(qr_code))
        .route_layer(map_response(with_safety_headers))
}

async fn with_safety_headers(mut response: Response) -> Response {
    for (name, value) in SAFETY_HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// Browsers ask again on each load, so that an upgrade never leaves old modules running beside new ones.
fn file(name: &str, asked: &HeaderMap) -> Response {
    let Some(file) = Files::get(name) else {
        return (StatusCode::NOT_FOUND, Json(Code::NotFound.because("The page has no such file."))).into_response();
    };
    // Weak, because the same tag goes out with and without compression.
    let tag = format!("\"{}\"", const_hex::encode(&file.metadata.sha256_hash()[..16]));
    let caching = [(header::ETAG, format!("W/{tag}")), (header::CACHE_CONTROL, "no-cache".into())];
    let known = asked.get(header::IF_NONE_MATCH).and_then(|tags| tags.to_str().ok());
    if known.is_some_and(|tags| tags.contains(&tag)) {
        return (StatusCode::NOT_MODIFIED, caching).into_response();
    }
    let kind = [(header::CONTENT_TYPE, format!("{}; charset=utf-8", file.metadata.mimetype()))];
    (caching, kind, file.data).into_response()
}

/// The link comes as the body, because a URL would put its secret in the logs of proxies.
async fn qr_code(link: String) -> Answer<Response> {
    require!(link.len() <= limits::QR_LINK_BYTES, OverLimit, "That link is too long for a QR code. Copy it instead.");
    let unfit = |error| Code::BadValue.because(format!("That link makes no QR code: {error}. Copy it instead."));
    let drawn = aside(move || Ok(QrCode::new(link).map_err(unfit)?.render::<svg::Color>().build())).await?;
    Ok(([(header::CONTENT_TYPE, "image/svg+xml")], drawn).into_response())
}
