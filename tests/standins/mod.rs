pub mod model;
pub mod smtp;
