"""Taking a trained model away: as ONNX, Python, a workbook or CSV."""
