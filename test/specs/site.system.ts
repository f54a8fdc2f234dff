import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { needs } from '../support/cli.ts';
import { inside, NASTY, nastyProject, shop } from './shop.ts';

async function siteOf(root) {
  await inside(root, 'test');
  const { code, output } = await inside(root, 'docs');
  assert.equal(code, 0, output);
  const folder = join(root, 'reports/runs/site');
  const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.html'));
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
  let [browser, plain, nasty] = [];

  before(async () => {
    [plain, nasty] = await Promise.all([siteOf(shop()), siteOf(nastyProject())]);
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

  test('every page opens from disk, fits a phone, runs nothing and links only to what is there', async () => {
    const page = await browser.newPage({ viewport: { width: 360, height: 700 } });
    const problems = [];
    page.on('request', (request) => request.url().startsWith('file:') || problems.push(request.url()));
    page.on('console', (message) => problems.push(message.text()));
    for (const url of [...Object.values(plain), ...Object.values(nasty)]) {
      await page.goto(url);
      const { width, scripts, links } = await page.evaluate(`({
        width: document.documentElement.scrollWidth,
        scripts: document.scripts.length,
        links: [...document.querySelectorAll('a[href]')].map((a) => new URL(a.getAttribute('href'), location).href),
      })`);
      assert.deepEqual({ width, scripts }, { width: 360, scripts: 0 }, url);
      for (const link of links) assert.ok(existsSync(fileURLToPath(link)), `${url} → ${link}`);
    }
    assert.deepEqual(problems, []);
  });

  test('markup from contracts, features and failures shows as it was written', async () => {
    const page = await browser.newPage();
    await page.goto(nasty['contracts/odd.html']);
    assert.equal(await page.locator('h1 + p').textContent(), `# ${NASTY}`);
    assert.match(await page.locator('.log').textContent(), /<script>alert\(1\)<\/script>/);
    assert.match(await page.locator('.timeline svg').textContent(), /upstream.*<script>.*downstream/);
    await page.goto(nasty['features/odd.html']);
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
    assert.match(await page.locator('.example').textContent(), /9007199254740993/);
    assert.equal(await page.locator('.mark.passed').first().textContent(), '✓ passed');
  });

  test('light and dark differ, and both are readable', async () => {
    const backgrounds = new Set();
    for (const colorScheme of ['light', 'dark']) {
      const page = await browser.newPage({ colorScheme });
      for (const name of ['matrix.html', 'contracts/stamp.html']) {
        await page.goto(plain[name]);
        const contrasts = await page.evaluate(CONTRASTS);
        assert.ok(contrasts.length > 0 && Math.min(...contrasts) >= 4.5, `${name} in ${colorScheme}`);
      }
      backgrounds.add(await page.evaluate('getComputedStyle(document.body).backgroundColor'));
    }
    assert.equal(backgrounds.size, 2);
  });
});
