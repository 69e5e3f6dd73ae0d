//! The records that both Rust contestants read and write through serde.

use serde::{Deserialize, Serialize};

#[derive(Deserialize, Serialize)]
pub struct Order {
    id: u64,
    customer: Customer,
    status: Status,
    lines: Vec<Line>,
    note: Option<String>,
    paid: bool,
}

#[derive(Deserialize, Serialize)]
struct Customer {
    name: String,
    city: String,
}

#[derive(Deserialize, Serialize)]
enum Status {
    Open,
    Shipped,
}

#[derive(Deserialize, Serialize)]
struct Line {
    article: String,
    quantity: u32,
    price: f64,
}
