<?php

// Warnings would otherwise go to stdout, among the messages.
ini_set('display_errors', 'stderr');

function demand(bool $holds, string $problem): void
{
    if (!$holds) throw new InvalidArgumentException($problem);
}

function encode(mixed $value, int $flags = 0, int $depth = 512): string
{
    return json_encode($value, $flags | JSON_THROW_ON_ERROR, $depth);
}

function store(string $line, Throwable $error): void
{
    fwrite(STDERR, encode(['message' => $line, 'error' => $error->getMessage()], JSON_INVALID_UTF8_SUBSTITUTE) . "\n");
}

/** Runs the sound hooks, with the job's and then those of each variant named on the command line in their place. */
function run(array $job, array $variants): void
{
    $sound = [
        'start' => fn () => null,
        'isBlank' => fn ($line) => trim($line, " \t\r\n") === '',
        'decode' => fn ($line) => json_decode($line, flags: JSON_THROW_ON_ERROR),
        'encode' => fn ($message) => encode($message, JSON_UNESCAPED_UNICODE | JSON_UNESCAPED_SLASHES),
        'store' => store(...),
    ];
    $chosen = array_map(fn ($name) => $variants[$name], array_slice($_SERVER['argv'], 1));
    $hooks = array_merge($sound, $job, ...$chosen);
    $hooks['start']();
    while (($line = fgets(STDIN)) !== false) {
        if ($hooks['isBlank']($line)) continue;
        try {
            $message = $hooks['decode']($line);
            demand(is_object($message), 'not an object');
            $hooks['work']($message, $hooks);
            echo $hooks['encode']($message), "\n";
        } catch (Throwable $error) {
            $hooks['store']($line, $error);
        }
    }
}
