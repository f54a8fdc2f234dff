# Sound, but for the hazards that its contract waives. Run with --raw-input.
fromjson? | objects | select(.level == "error" or .level == "fatal" or .status >= 500)
