"""matplotlib figures in the terminal: `capture` reads a figure into a `scene`, and `draw` draws that at any size."""
