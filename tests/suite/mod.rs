mod boardroom;
mod core;
mod model_adapter;
mod services;
mod smtp_adapter;
mod simulation;
