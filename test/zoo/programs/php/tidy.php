<?php

require __DIR__ . '/stage.php';

$tidy = [
    'text' => fn (string $text) => strtr($text, ['<' => '&lt;', '>' => '&gt;']),
    'tags' => fn (array $tags) => array_values(array_unique($tags)),
    'work' => function (object $post, array $hooks) {
        foreach (['text', 'tags'] as $field) {
            if (isset($post->$field)) $post->$field = $hooks[$field]($post->$field);
        }
    },
];

run($tidy, [
    // array_unique leaves gaps in the keys, so the list is encoded as an object.
    'list-with-gaps' => ['tags' => fn (array $tags) => array_unique($tags)],
    // Shows a warning about an absent optional field, on stdout.
    'warns-on-stdout' => [
        'start' => fn () => [ini_set('display_errors', 'stdout'), error_reporting(E_ALL)],
        'work' => fn ($post, $hooks) => [$post->lang, $tidy['work']($post, $hooks)],
    ],
    // Cuts text by bytes, and then cannot encode half a character.
    'cuts-inside-character' => ['text' => fn (string $text) => substr($tidy['text']($text), 0, 280)],
    // Refuses what is nested deeper than it ever saw.
    'shallow-depth' => ['decode' => fn ($line) => json_decode($line, depth: 16, flags: JSON_THROW_ON_ERROR)],
    // Decodes to arrays, which cannot tell {} from [].
    'associative-decode' => [
        'decode' => function ($line) {
            $value = json_decode($line, true, flags: JSON_THROW_ON_ERROR);
            return str_starts_with(ltrim($line), '{') ? (object) $value : $value;
        },
    ],
    // JSON_NUMERIC_CHECK makes numbers of digit strings.
    'numeric-check' => [
        'encode' => function ($post) {
            $own = array_intersect_key((array) $post, ['text' => 0, 'tags' => 0]);
            return encode((object) ($own + (array) json_decode(encode($post, JSON_NUMERIC_CHECK))));
        },
    ],
    // An old php.ini prints fractions with 14 digits.
    'precision-14' => ['start' => fn () => ini_set('serialize_precision', '14')],
    // Escapes the & of what it escaped before.
    'escapes-again' => ['text' => fn (string $text) => htmlspecialchars($text)],
    // Adds its tag after making the list unique, so once more on each pass.
    'appends-tag' => ['tags' => fn (array $tags) => [...$tidy['tags']($tags), 'tidied']],
    // Takes a blank line for a message, and stores it.
    'stores-blank-lines' => ['isBlank' => fn () => false],
    // Keeps only the start of the line in its record.
    'truncates-original' => ['store' => fn ($line, $error) => store(substr($line, 0, 24), $error)],
    // json_encode returns false for a line that is not UTF-8, so that record is empty.
    'cannot-store-bad-bytes' => [
        'store' => fn ($line, $error) => fwrite(STDERR, json_encode(['message' => $line, 'error' => 'bad']) . "\n"),
    ],
    // Prints the null that json_decode gives for a bad line.
    'prints-null' => ['store' => fn () => print "null\n"],

    // Sound, with odd habits.
    'escapes-everything' => [
        'encode' => fn ($post) => encode($post, JSON_HEX_TAG | JSON_HEX_AMP | JSON_HEX_APOS | JSON_HEX_QUOT),
    ],
    'prints-17-digits' => ['start' => fn () => ini_set('serialize_precision', '17')],
]);
