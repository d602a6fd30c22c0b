"""Products and their defect rates."""
