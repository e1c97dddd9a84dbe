mod model_adapter;
mod smtp_adapter;
