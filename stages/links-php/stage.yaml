contract: links
description: The links stage in PHP.
needs: [php]
run: php links.php
