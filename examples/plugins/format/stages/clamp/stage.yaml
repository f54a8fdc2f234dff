contract: clamp
run: node clamp.mjs
format: reading
