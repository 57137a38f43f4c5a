"""Publishers' weights in, checked ONNX graphs out."""
