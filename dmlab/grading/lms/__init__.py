"""Downloads and grade sheets of learning management systems."""
