/** What `stagecheck help COMMAND` says of each command. The reference is generated from the same text. */
export const COMMAND_HELP: Record<string, string> = {
  test: `
    Runs Gherkin features. Each scenario gets a fresh process, unless the stage file says \`reuse: true\`.
    No Cucumber configuration file is read. Your own steps are loaded from every JavaScript and TypeScript
    file under \`steps/\` and \`features/\`, except \`*.d.ts\` and \`*.test.ts\`.

    A test that could not fail is an error (exit 2), with its file and line. That includes a scenario with
    no steps, a misspelt keyword or \`<placeholder>\`, a filter that selects nothing, an expectation that
    names nothing, and a \`Given\` that is never used. Leave out unfinished scenarios with \`--tags "not
    @wip"\`.`,
  check: `
    Sends the contract's examples and generated messages to the stage, and checks every law that applies.
    Each fault is confirmed in a fresh process, and shrunk to its smallest input. After a pass, it lists the
    output fields that nothing guards.

    A COMMAND is run from the current folder. A contract file with no command stands for each of its stages.
    A pipeline is checked end to end, so \`reads\`, \`error-store\` and \`retries\` are left to the checks
    of its stages.

    \`--for\` repeats the check with new seeds, and mutates the messages that gave new kinds of output. It
    stops at a fault. Counterexamples, and up to 200 such messages, are appended to \`NAME.found.ndjson\`
    beside the contract. Commit that file: every later run sends it. You may edit or delete it.

    With more shards than stages, \`--shard\` also spreads their laws. It cannot be combined with \`--for\`
    or \`--accept\`.`,
  replay: `
    Streams recorded traffic of any size through one process for each file, and judges every message under
    \`conforms\`, \`no-loss\`, \`no-duplicates\`, \`passthrough\`, \`rules\`, and \`ordered\` if it is
    promised. For an aggregate, it judges \`windows\` and \`late-data\`. Failures are grouped, counted and
    shrunk.

    - Invalid lines are reported by number and not sent. If fewer than one line in ten is valid, there is no
      verdict.
    - After a crash, the message that caused it is found and the replay goes on, up to five times.
    - Outputs that cannot be matched to their inputs at once wait on disk, in up to four times their size.
    - With no \`id\` and \`writes: [""]\`, outputs can only be counted, so a loss and a duplicate can cancel
      out.
    - The windows of an aggregate are unknown once an open window reaches back over about 500,000 messages.
    - In a pipeline, what passes between the stages is not judged.
    - It is several times slower if a rule reads keys or headers, or the format is XML, CSV, MessagePack or
      Protobuf.
    - With more shards than files, \`--shard\` also spreads their lines, unless messages depend on earlier
      ones. A fault that needs two distant messages may then be missed.`,
  compare: `
    Sends both implementations the same examples, traffic, generated messages and bad lines, with the same
    answers and outages from services. It reports the smallest message for each distinct difference.

    Outputs, stored messages and failures are compared, in any order. Logs and the reasons in error records
    are not. Fields that are \`volatile\`, or that vary between two runs of the old implementation, are
    compared only by type. Two aggregates must also settle ties in the same way.`,
  init: `
    With no arguments, writes a small working project. Given traffic and a stage, it drafts a contract,
    schemas, examples, a stage file and a feature by experiment, and then runs \`check\`, whose exit status
    it has. It overwrites nothing. Up to 100 real messages become examples, so look for personal data before
    you commit them.

    - It drafts \`id\`, \`kind\`, \`when\`, \`reads\`, \`writes\`, \`carries\`, \`volatile\`, \`errors\`,
      \`control\`, \`preamble\`, \`promises\` and simple \`rules\`. It does not find \`services\`, \`keeps\`
      or \`stateful\`.
    - A draft records what the stage does today, right or wrong. Read \`kind\`, the rules, and the list "Not
      pinned down" at its end.
    - Damage, such as a dropped field or a rounded integer, is never drafted as intended. If it is intended,
      add the field to \`writes\`.
    - Traffic named \`.csv\` or \`.tsv\` is CSV. Other traffic is JSON or lines of text, unless
      \`--message-format\` says otherwise.
    - The command runs with no network, since it is sent invented messages. A stage that makes calls, or is
      on a transport, in a container or a \`module\`, needs \`--allow-calls\`. So do most commands on macOS.
      Files and Unix sockets stay within reach.
    - A credential in the command is not written down: the stage file reads it from a variable that \`init\`
      names.`,
  docs: `
    Turns the contracts, features and saved results into Markdown under \`reports/specs/\`, to commit, and
    into a site that works from disk. It runs no stage. Each stage is one of:

    - ready: every law and scenario of its contract has a current result, and none is broken.
    - not ready: a law is broken, or a scenario that runs the stage fails.
    - unproven: a result is missing, stale or unknown, or over half of the fields that it writes are
      unguarded.

    It overwrites only files that it wrote and that nobody has edited. After a merge conflict in a page,
    delete the page and run it again. \`--check\` compares results only if they were saved on this machine,
    so run \`test\` and \`check\` first to include them.`,
  diff: `
    Compares two schemas or contracts without running a stage. The answer is \`compatible\` (proved, exit
    0), \`breaking\` (exit 1, with a message that shows each change to a schema) or \`unknown\` (exit 2,
    naming the keyword in the way).

    It also says whether a contract's \`version\` was raised enough. That does not affect the exit status:
    read \`version.enough\` from \`--json\`. At a git revision, the files that a schema refers to are read
    from that revision too, except those in submodules and LFS. The rules are in
    docs/reference/compatibility.md.`,
  load: `
    Without \`--rate\`, finds the throughput. With it, sends on a fixed schedule, and measures latency and
    backlog. It writes a page to \`reports/runs/load/NAME.html\`. The exit status is 1 if a stage crashed,
    lost or repeated a message, or did not keep up, and 2 if stagecheck itself could not keep up. The
    content of outputs is not judged.

    - Start-up is not counted, nor is the first fifth of a throughput run.
    - Latency runs from when a message was due, so a stall counts against every message behind it. It is
      unknown where outputs cannot be matched to inputs.
    - A rate is not kept up if the backlog rises in each quarter of the run, and under 97% of the rate comes
      out.
    - Memory is the resident memory of the stage's processes, read every 100 ms, on Linux.
    - \`--target\` measures one copy of each stage alone, and rounds up, with no headroom. A backlog is
      planned to clear in 150 s. Scaling down is called safe if the remaining copies need under 75% of a CPU
      each, and have under 10 s of backlog.
    - It cycles through the first 20,000 messages or 16 MB of traffic, so a stage with a cache needs varied
      traffic. Up to 64 copies can run, and they must not need the same port.`,
  pipe: `
    Runs a program that reads and writes lines between two transports. A URL is
    \`TRANSPORT[+tls]://HOST[:PORT]/NAME[?group=GROUP&OPTION=VALUE]\`, \`file:///PATH\` or \`-\`. The
    default group is \`stagecheck\`. Credentials are in the URL, or in \`STAGECHECK_KAFKA_USER\`,
    \`STAGECHECK_KAFKA_PASSWORD\` and the like. It deletes nothing. In a stage file, pass it
    \`\${input.endpoint}\` and \`\${output.endpoint}\`.

    - A message is acknowledged only once all its outputs are confirmed. Only a program's exit shows that,
      so each batch gets its own process, and no state carries over. After a crash, a batch may be repeated,
      but is not lost.
    - One process serves throughout if the source has no acknowledgements, or if \`--contract\` promises
      \`streaming\` and one output for each message.
    - A batch that fails is split until the message at fault is alone. That message goes to \`--errors\`, as
      \`{"message": …, "error": …}\` or in the contract's shape, as do such records on the program's stderr.
      Without \`--errors\`, it stays with the broker and \`pipe\` exits with 1.
    - A lost connection is exit 2, so run it under a supervisor. SIGTERM gives the current batch 10 s to
      finish.
    - Outputs get the key, headers and properties of their input, except credentials from HTTP and headers
      that a broker obeys, such as \`Nats-*\` and \`CC\`. Tombstones bypass the program, and the output line
      \`null\` is a tombstone.
    - A batch is held in memory, and fails if it yields over 256 MB and 50 times its input. A status under
      \`--accept\` acknowledges the whole batch, even the lines that were not read.`,
  merge: `
    Reports on the shards of \`test\`, \`check\` or \`replay\` as one run, with that run's exit status. It
    passes only if every shard is there once, is complete, and ran the same command on the same files. For
    \`check\`, it also saves the results for \`docs\`.`,
  steps: `
    Lists the steps that most features need, and then all the others, each with an example.`,
};
