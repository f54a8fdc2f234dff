# Lets jq parse the input, so the first bad line ends the run.
objects | select(.celsius | type == "number") | .band = (if .celsius < 0 then "frost" else "mild" end)
