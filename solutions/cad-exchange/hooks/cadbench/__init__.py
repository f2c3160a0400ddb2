"""The reference beside the newest CadQuery release and bare OpenCascade."""
