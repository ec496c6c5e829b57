"""References, errors, text safety and guarded outbound HTTP. No models."""
