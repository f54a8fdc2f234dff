contract: tidy
run: php ../../programs/php/tidy.php
