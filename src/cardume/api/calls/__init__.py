"""`cardume.fit` and `cardume.compare`."""
