"""A synthetic city with planted truth."""
