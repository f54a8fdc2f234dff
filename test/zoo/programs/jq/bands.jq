# Run with --raw-input, so that a bad line can be skipped. $variant names the fault, if any.
def band: if . < 0 then "frost" elif . < 30 then "mild" else "hot" end;

def reading: fromjson? | objects | select(.celsius | type == "number");

reading
| .band = (.celsius | band)
# Its bands leave a gap at exactly 0.
| if $variant == "gap-at-zero" then select(.celsius != 0)
  # The // operator replaces false as well as null.
  elif $variant == "alternative-eats-false" then (if has("calibrated") then .calibrated |= (. // true) else . end)
  # A condition over each sample lets the reading through once for each.
  elif $variant == "select-per-sample" then select((.samples | arrays | select(length > 0) | .[] >= 0) // true)
  # unique also sorts.
  elif $variant == "unique-samples" then (if .samples | type == "array" then .samples |= unique else . end)
  # Has a band that the schema does not know, at the very top of the range.
  elif $variant == "unknown-band" then (if .celsius >= 60 then .band = "extreme" else . end)
  else .
  end
