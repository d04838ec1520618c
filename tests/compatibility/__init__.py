"""What programs and files from earlier releases rely on."""
