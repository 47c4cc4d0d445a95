"""Validation and the conventions of scikit-learn; no arithmetic."""
