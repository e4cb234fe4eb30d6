"""Pictures, animations and reports to hand out."""
