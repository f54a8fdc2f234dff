const LIGHT = `--page: #fff; --panel: #f5f6f8; --line: #d9dde3; --ink: #1b2029; --soft: #565f6e; --accent: #2450c8;
  --tint: #eaf0ff; --good: #0f6634; --good-tint: #e1f5e7; --bad: #ab1a24; --bad-tint: #fde8e8;
  --doubt: #774c00; --doubt-tint: #fdf1cf;`;
const DARK = `--page: #12151b; --panel: #1b2029; --line: #333b48; --ink: #e6e9ef; --soft: #a3adbd; --accent: #93b3ff;
  --tint: #1e2a47; --good: #7edc9f; --good-tint: #14301f; --bad: #ffa0a0; --bad-tint: #421b1e;
  --doubt: #f2cb6b; --doubt-tint: #372c10;`;

export const PALETTE: string = `
:root { color-scheme: light dark; ${LIGHT} }
@media (prefers-color-scheme: dark) { :root { ${DARK} } }`;

/** Each row of a matrix becomes a heading above a grid of labelled cells. */
function wrapped(matrix: string): string {
  return `${matrix} thead { display: none; }
${matrix} :is(table, tbody) { display: block; }
${matrix} tr { display: grid; grid-template-columns: repeat(auto-fill, minmax(6.2rem, 1fr)); padding: .2rem .3rem; }
${matrix} tbody :is(th, td) { width: auto; padding: .2rem .3rem; }
${matrix} tbody th { grid-column: 1 / -1; font-weight: 600; }
${matrix} td::before { content: attr(data-label); display: block; color: var(--soft); font-size: .75rem; }`;
}

/** The style sheet of all our pages. It is a module so that it ships with the compiled code. */
export const STYLE: string = `${PALETTE}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { margin: 0; background: var(--page); color: var(--ink); overflow-wrap: break-word;
  font: 1rem/1.55 system-ui, -apple-system, "Segoe UI", Roboto, sans-serif; }
a { color: var(--accent); text-underline-offset: .18em; text-decoration-thickness: 1px; }
:focus-visible { outline: 3px solid var(--accent); outline-offset: 2px; }
main:focus-visible { outline: none; }
.skip { position: absolute; left: 1rem; top: -4rem; z-index: 2; padding: .5rem 1rem; background: var(--page); }
.skip:focus { top: .5rem; }

header { display: flex; align-items: center; gap: .75rem; min-height: 3.4rem; padding: .5rem 1.75rem;
  border-bottom: 1px solid var(--line); }
header strong { flex: 0 0 13.3rem; }
header button { display: none; margin-left: auto; }
button, input { padding: .35rem .7rem; border: 1px solid var(--soft); border-radius: .4rem; background: var(--page);
  color: var(--ink); font: inherit; }
button { cursor: pointer; font-size: .85rem; }
.search { position: relative; flex: 0 1 28rem; min-width: 0; }
.search input { width: 100%; text-overflow: ellipsis; }
.search input::placeholder { color: var(--soft); }
.found { position: absolute; inset: calc(100% + .4rem) 0 auto; z-index: 1; max-height: 70vh; padding: .4rem;
  border: 1px solid var(--line); border-radius: .6rem; background: var(--page); box-shadow: 0 .5rem 1.5rem #0004;
  overflow-y: auto; }
.found > small { padding: .2rem .65rem; }
nav ul { margin: 0; padding: 0; list-style: none; }
:is(nav, .found) a { display: block; padding: .35rem .65rem; border-radius: .4rem; color: var(--ink);
  text-decoration: none; font-size: .92rem; outline-offset: -3px; }
:is(nav, .found) a:hover { background: var(--panel); }
nav a[aria-current] { background: var(--tint); color: var(--accent); font-weight: 600; }
.frame { max-width: 66rem; margin: 0 auto; }
nav { border: 0; background: var(--page); color: inherit; }
nav p, .sort { margin: 1.25rem 0 .25rem; color: var(--soft); font-size: .75rem; font-weight: 600;
  letter-spacing: .06em; text-transform: uppercase; }
nav p { padding-left: .65rem; }
main { padding: 2rem 2rem 4rem 1.8rem; }

.sort { margin: 0; }
h1 { margin: 0 0 .5rem; font-size: 2rem; line-height: 1.2; letter-spacing: -.02em; }
h2 { margin: 2.25rem 0 .6rem; font-size: 1.25rem; line-height: 1.3; scroll-margin-top: 1rem; }
h2:target { padding-left: .6rem; border-left: 4px solid var(--accent); }
h3 { margin: .9rem 0 .25rem; color: var(--soft); font-size: .82rem; font-weight: 600; }
h3 + :is(pre, div) { margin-top: 0; }
img { max-width: 100%; }
p { margin: .6rem 0; max-width: 50rem; }
small { display: block; color: var(--soft); font-size: .8rem; font-weight: 400; line-height: 1.35; }
code, pre { font-family: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace; font-size: .86em; }
.cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(14rem, 100%), 1fr)); gap: .8rem 1.5rem;
  margin: 1rem 0; padding: 1rem 1.1rem; border-radius: .6rem; background: var(--panel); }
dt { color: var(--soft); font-size: .8rem; }
dd { margin: 0; font-size: .94rem; }
.rows { display: grid; grid-template-columns: fit-content(30%) minmax(0, 1fr); align-items: baseline; gap: .25rem 1rem;
  margin: .7rem 0; }
.rows div { display: contents; }
.rows code { white-space: pre-wrap; }
.rows small code { color: var(--ink); font-size: .82rem; }
.verdict { max-width: none; margin: 1rem 0; padding: .8rem 1.1rem; border-left: 5px solid; border-radius: .6rem; }
.verdict.plain { background: var(--tint); color: var(--accent); }
.verdict strong { margin-right: .4rem; font-size: 1.25rem; }

details { margin: .5rem 0; padding: 0 1rem; border: 1px solid var(--line); border-radius: .6rem; scroll-margin-top: 1rem; }
details[open] { padding-bottom: .4rem; }
details:target { border-color: var(--accent); box-shadow: 0 0 0 1px var(--accent); }
summary { display: flex; align-items: baseline; gap: .6rem; margin: 0 -1rem; padding: .5rem 1rem; border-radius: .6rem;
  cursor: pointer; }
summary::before { content: "▸" / ""; color: var(--soft); }
[open] > summary::before { content: "▾" / ""; }
summary:hover { background: var(--panel); }
summary > :last-child { min-width: 0; }
.fold > summary small { display: inline; margin-left: .4rem; }
.fold .result { margin: 0 -1rem; border-width: 1px 0 0; border-radius: 0; }
.command { display: flex; align-items: start; gap: .5rem; margin-bottom: .6rem; padding: .4rem .4rem .4rem 1rem;
  border-radius: .6rem; background: var(--panel); }
.command pre { flex: 1; min-width: 0; margin: 0; padding: .35rem 0; }

pre { margin: .6rem 0; padding: .8rem 1rem; border-radius: .6rem; background: var(--panel); white-space: pre-wrap; }
pre b { color: var(--accent); }
pre i { color: var(--soft); font-style: normal; }
.example { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(20rem, 100%), 1fr)); gap: 1rem; }
.example section { display: grid; grid-template: auto 1fr / minmax(0, 1fr); }
.example pre { margin: 0; padding: .8rem 0; }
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
.matrix table { table-layout: fixed; }
.matrix thead th { white-space: normal; }
.matrix th:first-child { width: 30%; }
.matrix small { margin-top: .2rem; }
${wrapped('.matrix.wraps-on-desktop')}
.mark { display: inline-block; padding: .05rem .55rem; border-radius: 1rem; background: var(--panel);
  color: var(--soft); font-size: .82rem; font-weight: 600; white-space: nowrap; }
a > .mark { text-decoration: underline; text-underline-offset: .18em; }
.good { background: var(--good-tint); color: var(--good); }
.bad { background: var(--bad-tint); color: var(--bad); }
.doubt { background: var(--doubt-tint); color: var(--doubt); }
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
svg .consumer rect { stroke: var(--accent); }
svg .consumer text:first-child { fill: var(--accent); }
svg a:hover rect { stroke-width: 3; }
svg .service rect, svg .store rect { fill: none; stroke: var(--soft); }
svg .flow, svg .aside { stroke: var(--soft); stroke-width: 1.5; }
svg .aside { stroke-dasharray: 4 3; }
svg .head { fill: var(--soft); }
.timeline { margin: .6rem 0 1.2rem; border: 1px solid var(--line); border-radius: .6rem; overflow-x: auto; }
.timeline svg { width: 100%; min-width: 46rem; }
.timeline .paper { color: var(--page); }
.timeline .rule { color: var(--line); }
.timeline .ink { color: var(--ink); }
.timeline .soft { color: var(--soft); }
.timeline .message { color: var(--accent); }
.timeline .call { color: var(--good); }
.timeline .sign { color: var(--doubt); }
.timeline .trouble { color: var(--bad); }

@media (width > 62rem) {
  .frame:has(nav) { display: grid; grid-template-columns: 14rem minmax(0, 66rem); max-width: none; }
  nav[popover] { position: static; display: block; width: auto; margin: 0; padding: 1.75rem 0 2rem 1.1rem; }
}
@media (width <= 62rem) {
  header { position: relative; padding: .5rem 1rem; }
  header strong { flex: none; }
  header button { display: block; }
  .search { position: static; }
  .found { inset: 100% .5rem auto; }
  nav[popover] { inset: 3.4rem 0 0 auto; width: min(20rem, 100%); height: auto; padding: .75rem;
    box-shadow: 0 .5rem 1.5rem #0006; }
  main { padding: 1.25rem 1rem 3rem; }
}
@media (width <= 44rem) {
  details { padding: 0 .7rem; }
  summary, .fold .result { margin: 0 -.7rem; padding-inline: .7rem; }
  summary { flex-wrap: wrap; gap: .2rem .5rem; }
  summary > :last-child { flex: 1 1 9rem; }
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
  .matrix th:first-child { width: 36%; padding-left: .6rem; }
  .matrix .mark { padding: .05rem .35rem; font-size: .72rem; }
  .matrix small { font-size: .72rem; }
  ${wrapped('.matrix.wraps-on-phone')}
}
`;
