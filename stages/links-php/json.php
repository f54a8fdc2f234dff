<?php
// Decoding a post and encoding it again would turn {} into [] and round long numbers.
// So a post is decoded only to be read, and what is passed on is cut from its text.
declare(strict_types=1);

const MAX_DEPTH = 10000;

/** Half of a surrogate pair is JSON, but PHP refuses it. Whole pairs and other escapes are stepped over. */
const LONE_SURROGATE = '/\\\\u[dD][89abAB]..\\\\u[dD][c-fC-F]..(*SKIP)(*FAIL)'
    . '|\\\\u[dD][89a-fA-F][[:xdigit:]]{2}|\\\\.(*SKIP)(*FAIL)/';

function decode(string $text): mixed
{
    return json_decode(preg_replace(LONE_SURROGATE, '\\\\ufffd', $text), true, MAX_DEPTH, JSON_THROW_ON_ERROR);
}

function encode(mixed $value): string
{
    return json_encode($value, JSON_UNESCAPED_SLASHES | JSON_INVALID_UTF8_SUBSTITUTE | JSON_THROW_ON_ERROR);
}

/** The text of each key and value in an object that is known to be valid. */
function fields(string $object): Generator
{
    $depth = 0;
    $key = null;
    $start = strpos($object, '{') + 1;
    for ($at = $start; ; $at++) {
        $at += strcspn($object, '"{}[]:,', $at);
        $mark = $object[$at];
        if ($mark === '"') {
            $at = closingQuote($object, $at + 1);
        } elseif ($depth > 0 || $mark === '{' || $mark === '[') {
            $depth += match ($mark) { '{', '[' => 1, '}', ']' => -1, default => 0 };
        } else {
            $text = trim(substr($object, $start, $at - $start));
            $start = $at + 1;
            if ($mark === ':') $key = $text;
            elseif ($key !== null) yield [$key, $text];
            if ($mark === '}') return;
        }
    }
}

function closingQuote(string $text, int $at): int
{
    while ($text[$at += strcspn($text, '"\\', $at)] === '\\') $at += 2;
    return $at;
}
