<?php

require __DIR__ . '/stage.php';

function ask(string $ip, array $options = []): string|false
{
    return @file_get_contents(getenv('ATLAS_URL') . "/places/$ip", context: stream_context_create(['http' => $options]));
}

$geo = [
    'ask' => ask(...),
    'exhausted' => fn () => throw new RuntimeException('the atlas is down'),
    'work' => function (object $visit, array $hooks) {
        if (!property_exists($visit, 'ip')) return;
        demand(is_string($visit->ip) && preg_match('/^\d[\d.]{6,14}$/D', $visit->ip), 'bad ip');
        for ($body = false, $attempt = 0; $body === false && $attempt < 3; $attempt++) {
            $body = $hooks['ask']($visit->ip);
        }
        $visit->place = $body === false ? $hooks['exhausted']() : json_decode($body);
    },
];

run($geo, [
    // Never looks at the status, and takes an error page for the answer.
    'ignores-status' => ['ask' => fn ($ip) => ask($ip, ['ignore_errors' => true])],
    // Makes up a place after its last try, and stores nothing.
    'invents-fallback' => ['exhausted' => fn () => ['country' => 'ZZ', 'city' => 'unknown']],
]);
