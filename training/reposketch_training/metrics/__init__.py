"""SketchBLEU, CodeBLEU and the text metrics. None of them runs the code that it scores."""
