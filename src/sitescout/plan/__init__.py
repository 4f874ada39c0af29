"""What a config asks for, worked out before any job starts. Imports here stay light."""
