import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { needs, run } from '../support/cli.ts';
import { inside, NASTY, nastyProject } from './shop.ts';
import { HOSTILE, troubledShop } from './troubled-shop.ts';

async function siteOf(root) {
  await inside(root, 'test', '--format', 'html:reports/runs/site/run.html');
  const { code, output } = await inside(root, 'docs');
  assert.equal(code, 0, output);
  const folder = join(root, 'reports/runs/site');
  const names = readdirSync(folder, { recursive: true }).filter((name) => /(?<!\d{3})\.html$/.test(name));
  return Object.fromEntries(names.map((name) => [name, pathToFileURL(join(folder, name)).href]));
}

/** The WCAG contrast of each piece of text against what lies behind it. Runs in the page. */
const CONTRASTS = `[...document.querySelectorAll('main :is(a, p, small, th, dt, ins, .mark), nav a')].map((element) => {
  const luminance = (colour) => colour.match(/\\d+/g).slice(0, 3).map((each) => each / 255)
    .map((each) => (each <= 0.04045 ? each / 12.92 : ((each + 0.055) / 1.055) ** 2.4))
    .reduce((sum, each, at) => sum + each * [0.2126, 0.7152, 0.0722][at], 0.05);
  let behind = element;
  while (getComputedStyle(behind).backgroundColor.startsWith('rgba')) behind = behind.parentElement;
  const ratio = luminance(getComputedStyle(element).color) / luminance(getComputedStyle(behind).backgroundColor);
  return Math.max(ratio, 1 / ratio);
})`;

describe('the site, in Chromium', needs('chromium'), () => {
  let [browser, plain, nasty, commit] = [];

  before(async () => {
    const root = troubledShop({
      'stages/stamp-z/stage.yaml': 'contract: stamp\nrun: cat\n',
    });
    const identity = ['-c', 'user.name=a', '-c', 'user.email=a@example.com'];
    await run('git', ['init'], { cwd: root });
    await run('git', [...identity, 'commit', '--allow-empty', '-m', 'a'], { cwd: root });
    commit = (await run('git', ['rev-parse', '--short=12', 'HEAD'], { cwd: root })).stdout.trim();
    [plain, nasty] = await Promise.all([siteOf(root), siteOf(nastyProject())]);
    browser = await chromium.launch({
      executablePath: process.env.PATH.split(delimiter)
        .map((folder) => join(folder, 'chromium'))
        .find(existsSync),
      args: [
        '--disable-gpu',
        '--disable-quic',
        '--disable-background-networking',
        '--disable-component-update',
      ],
    });
  });
  after(() => browser?.close());

  test('every page opens from disk, fits a phone, runs only our script and links only to what is there', async () => {
    const page = await browser.newPage({ viewport: { width: 360, height: 700 } });
    const problems = [];
    page.on('request', (request) => request.url().startsWith('file:') || problems.push(request.url()));
    page.on('console', (message) => problems.push(message.text()));
    page.on('pageerror', (error) => problems.push(error.message));
    for (const url of [...Object.values(plain), ...Object.values(nasty)]) {
      await page.goto(url);
      const { width, scripts, overflowing, links } = await page.evaluate(`({
        width: document.documentElement.scrollWidth,
        scripts: document.scripts.length + document.images.length,
        overflowing: [...document.querySelectorAll('.table')].some((each) => each.scrollWidth > each.clientWidth),
        links: [...document.querySelectorAll('a[href]')].map((a) => new URL(a.getAttribute('href'), location).href),
      })`);
      assert.deepEqual({ width, scripts, overflowing }, { width: 360, scripts: 1, overflowing: false }, url);
      for (const link of links) assert.ok(existsSync(fileURLToPath(link)), `${url} → ${link}`);
    }
    assert.deepEqual(problems, []);
  });

  test('markup from contracts, features and failures shows as it was written', async () => {
    const page = await browser.newPage();
    await page.goto(nasty['contracts/odd.html']);
    assert.equal(await page.locator('h1 + p').textContent(), `# ${NASTY}`);
    await page.click('text=It fails');
    await page.waitForURL(/features\/odd/);
    assert.match(await page.locator('.log').textContent(), /<script>alert\(1\)<\/script>/);
    assert.match(await page.locator('.timeline svg').textContent(), /upstream.*<script>.*downstream/);
    assert.equal(await page.locator('h1').textContent(), NASTY);
  });

  test('a keyboard skips the menus, sees its focus and follows the diagram', async () => {
    const page = await browser.newPage();
    await page.goto(plain['pipelines/shop.html']);
    await page.keyboard.press('Tab');
    assert.equal(await page.locator(':focus').textContent(), 'Skip to content');
    assert.ok((await page.locator(':focus').boundingBox()).y >= 0);
    await page.keyboard.press('Enter');
    await page.keyboard.press('Tab');
    assert.equal(await page.evaluate('getComputedStyle(document.activeElement).outlineWidth'), '3px');
    await page.keyboard.press('Enter');
    await page.waitForURL(plain['contracts/stamp.html']);
    assert.match(await page.locator('.example').textContent(), /"seen": true/);
    assert.equal(await page.locator('.mark.passed').first().textContent(), '✓ passed');
  });

  test('a keyboard finds a stage, a field, a scenario and a law, and opens the menu of a phone', async () => {
    const page = await browser.newPage({ viewport: { width: 360, height: 700 } });
    await page.goto(plain['index.html']);
    for (const [typed, address] of [
      ['stamp-new', /results\/stamp-new.html$/],
      ['TRAIT129', /fields\/customer-trait129.html$/],
      ['changes </script>', /features\/shop.html#nothing-changes/],
      ['no-loss', /laws.html#no-loss$/],
    ]) {
      await page.keyboard.type(`/${typed}`);
      await page.keyboard.press('ArrowDown');
      await page.keyboard.press('Enter');
      await page.waitForURL(address);
    }
    const link = page.locator('nav >> text=Fields');
    assert.equal(await link.isVisible(), false);
    await page.press('button:text("Menu")', 'Enter');
    assert.equal(await link.isVisible(), true);
  });

  test('a verdict unfolds its details, and its age follows the clock of the reader', async () => {
    const page = await browser.newPage();
    await page.clock.setFixedTime(Date.now() + 3.5 * 86_400_000);
    await page.goto(plain['matrix.html']);
    assert.equal(await page.locator('time').first().textContent(), '3 days ago');
    await page.locator('a:has(.mark.passed)').first().click();
    await page.waitForURL(/results\/stamp.html#/);
    assert.equal(
      await page.locator(':target .command pre').innerText(),
      'stagecheck test features/shop.feature:3 --seed 1',
    );
  });

  test("the run's page opens on its failure, copies the command, and searches what is folded", async () => {
    const page = await browser.newPage({ permissions: ['clipboard-read', 'clipboard-write'] });
    await page.goto(plain['run.html']);
    const shown = () => page.locator('main').innerText();
    assert.match(
      await shown(),
      new RegExp(
        `Fail 3 scenarios.*stagecheck test --format.*${commit}.* UTC .*Seed\\s1.*stamp → relay.*Smallest input`,
        's',
      ),
    );
    assert.ok((await shown()).includes(`Nothing changes ${HOSTILE}`));
    assert.doesNotMatch(await shown(), /An order is stamped/);
    await page.press('[open] .command button', 'Enter');
    await page.waitForSelector('text=Copied');
    assert.equal(
      await page.evaluate('navigator.clipboard.readText()'),
      'stagecheck test features/shop.feature:11 --seed 1',
    );
    await page.fill('input', 'receives 1 message stamped');
    assert.deepEqual(await page.locator('.result:visible > summary strong').allTextContents(), [
      'An order is stamped',
    ]);
  });

  test('light and dark differ, and both are readable', async () => {
    const backgrounds = new Set();
    for (const colorScheme of ['light', 'dark']) {
      const page = await browser.newPage({ colorScheme });
      for (const name of ['matrix.html', 'contracts/stamp.html', 'run.html']) {
        await page.goto(plain[name]);
        const contrasts = await page.evaluate(CONTRASTS);
        assert.ok(contrasts.length > 0 && Math.min(...contrasts) >= 4.5, `${name} in ${colorScheme}`);
      }
      backgrounds.add(await page.evaluate('getComputedStyle(document.body).backgroundColor'));
    }
    assert.equal(backgrounds.size, 2);
  });
});
