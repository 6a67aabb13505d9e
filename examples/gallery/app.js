import { randomBytes } from 'node:crypto';
import web from 'rondo:web';
import { pictures } from './api.js';
import { cookieKey, dataPath } from './models/storage.js';

const here = (path) => new URL(path, import.meta.url);
const app = web();

app.set('views', here('views')).set('view layout', 'layout');
app.set('cookie secret', await cookieKey());
app.set('trust proxy', 'loopback');

app.use(web.compress());
app.use('/assets', web.static(here('public'), { maxAge: '1h' }));
app.use(web.session({ file: dataPath('sessions.db'), cookie: { maxAge: '30d' } }));

app.use((req, res, next) => {
  const nonce = randomBytes(16).toString('base64');
  res.set('Content-Security-Policy', `default-src 'self'; script-src 'nonce-${nonce}'`);
  res.set('X-Content-Type-Options', 'nosniff');
  Object.assign(res.locals, { nonce, user: req.session.user, section: req.path.split('/')[1] });
  next();
});

app.use((req, res, next) => {
  if (req.session.user !== undefined || req.path.startsWith('/account/') || req.path === '/health') next();
  else if (req.path.startsWith('/api/')) next(web.httpError(401, 'Log in first.'));
  else res.redirect('/account/login');
});

app.use(web.urlencoded(), web.json(), web.xml());
app.use('/home/upload', web.multipart({ limits: { fileSize: '20mb', files: 12 } }));

app.resource('/api/pictures', pictures);
app.use(web.routes(here('routes')));
app.use(web.controllers(here('controllers')));

app.use((_req, _res, next) => next(web.httpError(404, 'There is nothing here.')));
app.use((error, req, res, next) => {
  if (res.headersSent) return next(error);
  if (!error.expose) console.error(error);
  const message = error.expose ? error.message : 'Something went wrong.';
  res.status(error.status ?? 500);
  if (req.path.startsWith('/api/')) res.json({ error: message });
  else res.render('error', { message });
});

const server = app.listen(process.env.PORT ?? 3000, process.env.HOST ?? '127.0.0.1', (error) => {
  if (error) throw error;
  console.log(`Gallery at http://localhost:${server.address().port}`);
});
