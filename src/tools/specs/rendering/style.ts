const LIGHT = `--page: #fff; --panel: #f5f6f8; --line: #d9dde3; --ink: #1b2029; --soft: #565f6e; --accent: #2450c8;
  --tint: #eaf0ff; --good: #0f6634; --good-tint: #e1f5e7; --bad: #ab1a24; --bad-tint: #fde8e8;
  --doubt: #774c00; --doubt-tint: #fdf1cf;`;
const DARK = `--page: #12151b; --panel: #1b2029; --line: #333b48; --ink: #e6e9ef; --soft: #a3adbd; --accent: #93b3ff;
  --tint: #1e2a47; --good: #7edc9f; --good-tint: #14301f; --bad: #ffa0a0; --bad-tint: #421b1e;
  --doubt: #f2cb6b; --doubt-tint: #372c10;`;

/** The site's one style sheet. It is a module so that it ships with the compiled code. */
export const STYLE: string = `
:root { color-scheme: light dark; ${LIGHT} }
@media (prefers-color-scheme: dark) { :root { ${DARK} } }
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--ink); overflow-wrap: break-word;
  font: 1rem/1.55 system-ui, -apple-system, "Segoe UI", Roboto, sans-serif; }
a { color: var(--accent); text-underline-offset: .18em; text-decoration-thickness: 1px; }
:focus-visible { outline: 3px solid var(--accent); outline-offset: 2px; }
main:focus-visible { outline: none; }
.skip { position: absolute; left: 1rem; top: -4rem; z-index: 2; padding: .5rem 1rem; background: var(--page); }
.skip:focus { top: .5rem; }

header { display: flex; flex-wrap: wrap; align-items: center; gap: .25rem 2rem; padding: .6rem 1.75rem;
  border-bottom: 1px solid var(--line); }
header strong { width: 11.4rem; }
nav ul { margin: 0; padding: 0; list-style: none; }
header ul { display: flex; flex-wrap: wrap; gap: .15rem; }
nav a { display: block; padding: .35rem .65rem; border-radius: .4rem; color: var(--ink); text-decoration: none;
  font-size: .92rem; }
nav a:hover { background: var(--panel); }
nav a[aria-current] { background: var(--tint); color: var(--accent); font-weight: 600; }
.frame { display: grid; grid-template-columns: 14rem minmax(0, 66rem); }
.side { padding: .75rem 0 2rem 1.1rem; }
.side p, .sort, h3 { margin: 1.25rem 0 .25rem; color: var(--soft); font-size: .75rem; font-weight: 600;
  letter-spacing: .06em; text-transform: uppercase; }
.side p { padding-left: .65rem; }
main { padding: 2rem 2rem 4rem 1.8rem; }

.sort { margin: 0; }
h1 { margin: 0 0 .5rem; font-size: 2rem; line-height: 1.2; letter-spacing: -.02em; }
h2 { margin: 2.25rem 0 .6rem; font-size: 1.25rem; line-height: 1.3; scroll-margin-top: 1rem; }
h2:target { padding-left: .6rem; border-left: 4px solid var(--accent); }
h3 { margin-top: 0; }
p { margin: .6rem 0; max-width: 50rem; }
small { display: block; color: var(--soft); font-size: .8rem; font-weight: 400; line-height: 1.35; }
code, pre { font-family: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace; font-size: .86em; }
dl { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(14rem, 100%), 1fr)); gap: .8rem 1.5rem;
  margin: 1rem 0; padding: 1rem 1.1rem; border-radius: .6rem; background: var(--panel); }
dt { color: var(--soft); font-size: .8rem; }
dd { margin: 0; font-size: .94rem; }

pre { margin: .6rem 0; padding: .8rem 1rem; border-radius: .6rem; background: var(--panel); overflow-x: auto; }
pre b { color: var(--accent); }
pre i { color: var(--soft); font-style: normal; }
.log { border-left: 4px solid var(--bad); white-space: pre-wrap; }
.example { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(20rem, 100%), 1fr)); gap: 1rem; }
.example section { display: grid; grid-template: auto 1fr / minmax(0, 1fr); }
.example pre { margin: 0; padding: .8rem 0; white-space: pre-wrap; }
.example pre > * { position: relative; display: inline-block; width: 100%; padding: 0 .8rem 0 1.7rem;
  vertical-align: top; text-decoration: none; }
ins { background: var(--good-tint); }
del { background: var(--bad-tint); }
ins::before, del::before { content: "+"; position: absolute; left: .5rem; }
del::before { content: "−"; }

.table { margin: .8rem 0 1.2rem; border: 1px solid var(--line); border-radius: .6rem; overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: .92rem; }
th, td { padding: .45rem .8rem; text-align: left; vertical-align: baseline; }
tbody tr { border-top: 1px solid var(--line); }
tbody th { font-weight: 400; }
thead th { background: var(--panel); color: var(--soft); font-size: .82rem; white-space: nowrap; }
tbody th a { text-decoration-color: var(--line); }
.list .mark + small { display: inline-block; margin-left: .3rem; }
.matrix tbody th { width: 38%; }
.matrix td { width: 12rem; }
.matrix small { margin-top: .2rem; }
.mark { display: inline-block; padding: .05rem .55rem; border-radius: 1rem; background: var(--panel);
  color: var(--soft); font-size: .82rem; font-weight: 600; white-space: nowrap; }
.held, .passed, .ready { background: var(--good-tint); color: var(--good); }
.broken, .failed, .not-ready { background: var(--bad-tint); color: var(--bad); }
.stale, .unknown, .error, .unproven { background: var(--doubt-tint); color: var(--doubt); }
.waived { background: var(--tint); color: var(--accent); }
.ready, .not-ready, .unproven { border: 1px solid; }

figure { margin: 1.25rem 0; }
svg { display: block; max-width: 100%; height: auto; }
.wide + .tall { display: none; }
figure text { fill: var(--ink); font-size: 14px; text-anchor: middle; }
svg .under { fill: var(--soft); font-size: 11.5px; }
svg rect { fill: var(--panel); stroke: var(--line); }
svg .stage rect { fill: var(--tint); stroke: var(--accent); stroke-width: 1.5; }
svg .stage text:first-child { fill: var(--accent); font-size: 15px; font-weight: 600; }
svg a:hover rect { stroke-width: 3; }
svg .service rect, svg .store rect { fill: none; stroke: var(--soft); }
svg .flow, svg .aside { stroke: var(--soft); stroke-width: 1.5; }
svg .aside { stroke-dasharray: 4 3; }
svg .head { fill: var(--soft); }
.timeline { margin: .6rem 0 1.2rem; border: 1px solid var(--line); border-radius: .6rem; overflow-x: auto; }
.timeline small { padding: .5rem .5rem .3rem; }
.timeline svg { width: 100%; min-width: 46rem; }
.timeline .paper { color: var(--page); }
.timeline .rule { color: var(--line); }
.timeline .ink { color: var(--ink); }
.timeline .soft { color: var(--soft); }
.timeline .message { color: var(--accent); }
.timeline .call { color: var(--good); }
.timeline .sign { color: var(--doubt); }
.timeline .trouble { color: var(--bad); }

@media (max-width: 62rem) {
  header { padding: .6rem 1rem; }
  .frame { display: block; }
  .side { display: none; }
  main { padding: 1.25rem 1rem 3rem; }
}
@media (max-width: 44rem) {
  header ul { margin-left: -.65rem; }
  h1 { font-size: 1.6rem; }
  .wide { display: none; }
  .wide + .tall { display: block; margin: auto; }
  .list thead, .list td:empty { display: none; }
  .list :is(table, tbody, tr, tbody th) { display: block; }
  .list tr { padding: .6rem .8rem; }
  .list tr:first-child { border: 0; }
  .list tbody th { padding: 0 0 .2rem; font-weight: 600; }
  .list td { display: grid; grid-template-columns: 6rem minmax(0, 1fr); align-items: baseline; padding: .1rem 0; }
  .list td::before { content: attr(data-label); color: var(--soft); font-size: .8rem; }
  .matrix :is(th, td) { padding: .4rem .3rem; font-size: .8rem; }
  .matrix th:first-child { position: sticky; left: 0; min-width: 6.6rem; padding-left: .6rem; }
  .matrix tbody th { background: var(--page); }
  .matrix .mark { padding: .05rem .35rem; font-size: .72rem; }
  .matrix small { font-size: .72rem; }
}
`;
