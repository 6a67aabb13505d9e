// Chromium drives examples/gallery under `rondo serve`. With SCREENSHOT=FILE it also takes the picture for the docs.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { test } = require('node:test');
const puppeteer = require('puppeteer-core');
const { scratch } = require('../support/scratch.js');
const { launch, listening } = require('./processes.js');
const { freePort } = require('../support/sockets.js');

const NAME = '<script>window.hasRun = true</script>';
const SCENES = { 'Low tide': 200, 'Gröna dalen': 130, 'Violet hour': 275, Dunes: 35, 'Winter pass': 225, Закат: 355 };

/** Runs in the browser: hills under a sun, as a data URL. */
function paint(hue, type) {
  const canvas = Object.assign(document.createElement('canvas'), { width: 960, height: 600 });
  const pen = canvas.getContext('2d');
  const sky = pen.createLinearGradient(0, 0, 0, 420);
  sky.addColorStop(0, `hsl(${hue} 55% 62%)`);
  sky.addColorStop(1, `hsl(${hue + 35} 85% 88%)`);
  pen.fillStyle = sky;
  pen.fillRect(0, 0, 960, 600);
  pen.fillStyle = '#fffdf3';
  pen.arc(180 + ((hue * 7) % 600), 190, 58, 0, 7);
  pen.fill();
  for (let ridge = 0; ridge < 5; ridge++) {
    pen.beginPath();
    pen.moveTo(0, 600);
    for (let x = 0; x <= 960; x += 4)
      pen.lineTo(
        x,
        290 + ridge * 62 + 42 * Math.sin(x / (110 + ridge * 25) + hue + ridge * 2) + 12 * Math.sin(x / 41 + ridge),
      );
    pen.lineTo(960, 600);
    pen.fillStyle = `hsl(${hue + 15 - ridge * 6} 38% ${72 - ridge * 13}%)`;
    pen.fill();
  }
  return canvas.toDataURL(type);
}

test('the gallery', { timeout: 180_000 }, async (t) => {
  const at = scratch(t, { 'notes.png': 'no picture' });
  const PORT = await freePort();
  const command = ['serve', '--workers', '2', `${__dirname}/../../examples/gallery/app.js`];
  await listening(await launch(t, process.execPath, command, { PORT, GALLERY_DATA: at('data') }), PORT, '127.0.0.1');
  const browser = await puppeteer.launch({
    executablePath: '/usr/bin/chromium',
    pipe: true,
    args: ['--no-sandbox'],
    defaultViewport: { width: 1200, height: 830 },
  });
  t.after(() => browser.close());
  const page = await browser.newPage();
  const open = (path) => page.goto(`http://127.0.0.1:${PORT}${path}`);
  const navigate = (action) => Promise.all([page.waitForNavigation(), action()]);
  const upload = async (files) => navigate(async () => (await page.$('[type=file]')).uploadFile(...files));
  const titles = () => page.$$eval('figure input', (inputs) => inputs.map((input) => input.value).sort());
  async function logIn(name, password) {
    await page.locator('[name=name]').fill(name);
    await page.locator('[name=password]').fill(password);
    await navigate(() => page.keyboard.press('Enter'));
  }
  const pictures = [];
  for (const [title, hue] of Object.entries(SCENES)) {
    const format = pictures.length % 3 === 0 ? 'jpeg' : 'png';
    pictures.push(at(`${title}.${format}`));
    fs.writeFileSync(pictures.at(-1), (await page.evaluate(paint, hue, `image/${format}`)).split(',')[1], 'base64');
  }

  await t.test('log-in, with a name that stays text', async () => {
    await open('/');
    await logIn(NAME, 'long enough');
    await navigate(() => page.click('header button'));
    await logIn(NAME, 'not the same');
    assert.match(await page.$eval('[role=alert]', (alert) => alert.textContent), /not the password/);
    await logIn(NAME, 'long enough');
    assert.equal(await page.$eval('#user', (user) => user.textContent), NAME);
    assert.equal(await page.evaluate(() => document.cookie), '');
  });

  await t.test('upload', async () => {
    await upload([at('notes.png')]);
    assert.match(await page.$eval('[role=alert]', (alert) => alert.textContent), /notes\.png is not a PNG/);
    await open('/');
    await upload(pictures);
    assert.deepEqual(await titles(), Object.keys(SCENES).sort());
    assert.deepEqual(
      await page.$$eval('figure img', (images) => images.map((image) => image.naturalWidth)),
      Array(6).fill(960),
    );
  });

  await t.test('edit and delete through the API', async () => {
    await page.locator('figure input').fill(NAME);
    await Promise.all([
      page.waitForResponse((response) => response.request().method() === 'PATCH'),
      page.keyboard.press('Tab'),
    ]);
    await Promise.all([
      page.waitForResponse((response) => response.status() === 204),
      page.click('figure:last-child button'),
    ]);
    await page.reload();
    assert.deepEqual([(await titles()).length, (await titles())[0]], [5, NAME]);
  });

  await t.test('pagelets appear as they come, not in the order of the page', async () => {
    await page.evaluateOnNewDocument(() => {
      window.arrivals = [];
      const note = ({ target }) =>
        target.dataset.pagelet &&
        window.arrivals.push(`${target.dataset.pagelet} ${target.dataset.state} ${document.readyState}`);
      new MutationObserver((changes) => changes.forEach(note)).observe(document, {
        subtree: true,
        attributeFilter: ['data-state'],
      });
    });
    await open('/dashboard');
    assert.deepEqual(await page.$$eval('[data-pagelet]', (slots) => slots.map((slot) => slot.dataset.pagelet)), [
      'totals',
      'formats',
      'recent',
    ]);
    assert.deepEqual(await page.evaluate(() => window.arrivals), [
      'recent ready loading',
      'formats ready loading',
      'totals ready loading',
    ]);
    assert.equal(await page.$eval('.strip span', (title) => title.textContent), NAME);
    assert.deepEqual(await page.evaluate(() => [window.hasRun ?? false, document.scripts.length]), [false, 0]);
  });

  if (process.env.SCREENSHOT === undefined) return;
  await navigate(() => page.click('header button'));
  await logIn('demo', 'long enough');
  await upload(pictures);
  await page.screenshot({ path: process.env.SCREENSHOT });
});
