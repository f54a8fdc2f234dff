<?php
declare(strict_types=1);

require __DIR__ . '/json.php';

const ATTEMPTS = 3;

function ask(string $link): mixed
{
    // Escaped as a browser would, so that the shortener sees one request for a link whoever asks.
    $query = strtr(rawurlencode($link), ['%21' => '!', '%28' => '(', '%29' => ')', '%2A' => '*']);
    $context = stream_context_create(['http' => ['ignore_errors' => true]]);
    $body = @file_get_contents(getenv('SHORTENER_URL') . "/resolve?url=$query", false, $context);
    if ($body === false) throw new RuntimeException('the shortener did not answer');
    // After a redirect there are several status lines.
    $statusLines = preg_grep('~^HTTP/~', $http_response_header);
    $status = explode(' ', end($statusLines))[1];
    if ($status[0] !== '2') throw new RuntimeException("the shortener answered $status");
    $answer = decode($body) ?? throw new RuntimeException('the shortener answered null');
    return $answer['url'] ?? null;
}

function resolve(string $link): mixed
{
    static $known = [];
    for ($attempt = 1; ; $attempt++) {
        try {
            return $known[$link] ??= ask($link);
        } catch (Exception $error) {
            if ($attempt === ATTEMPTS) throw $error;
        }
    }
}

function withResolved(string $line): string
{
    decode($line);
    if (ltrim($line)[0] !== '{') throw new RuntimeException('not a post');
    $kept = [];
    $linksText = null;
    foreach (fields($line) as [$key, $value]) {
        $name = decode($key);
        if ($name === 'links') $linksText = $value;
        if ($name !== 'resolved') $kept[] = "$key:$value";
    }
    if ($linksText === null) return $line;
    $links = decode($linksText);
    if ($linksText[0] !== '[' || array_filter($links, 'is_string') !== $links) {
        throw new RuntimeException('links must be a list of URLs');
    }
    $kept[] = '"resolved":' . encode(array_map('resolve', $links));
    return '{' . implode(',', $kept) . '}';
}

while (($line = fgets(STDIN)) !== false) {
    $line = rtrim($line, "\n");
    if (trim($line, " \t\r\v\f") === '') continue;
    try {
        fwrite(STDOUT, withResolved($line) . "\n");
    } catch (Exception $error) {
        fwrite(STDERR, encode(['message' => $line, 'error' => $error->getMessage()]) . "\n");
    }
}
