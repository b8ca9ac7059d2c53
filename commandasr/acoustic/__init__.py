"""Audio to log-probabilities: reading, finding the speech, features, and CTC models on ONNX Runtime."""
