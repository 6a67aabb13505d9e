// The same application on either framework: `app.js web|express FOLDER`.

const [kind, folder] = process.argv.slice(2);
const framework = require(kind === 'web' ? 'rondo:web' : 'express');
const limits = { fileSize: 2 ** 32 };
const [session, upload] =
  kind === 'web'
    ? [
        framework.session({ secret: 'bench', file: `${folder}/web.db` }),
        framework.multipart({ dest: `${folder}/uploads`, limits }),
      ]
    : [
        require('./express-session.js')(`${folder}/express.db`),
        require('multer')({ dest: `${folder}/uploads`, limits }).single('file'),
      ];

const items = Array.from({ length: 20 }, (_, id) => ({ id, title: `Item <${id}>` }));
const app = framework().set('views', `${__dirname}/views`).set('view engine', 'ejs');

app.get('/users/:id', (req, res) => res.json({ id: req.params.id, name: 'user', roles: ['reader', 'writer'] }));
app.use('/static', framework.static(`${folder}/static`));
app.get('/page', session, (req, res) => res.render('page', { user: (req.session.user ??= 'user'), visits: 0, items }));
app.get('/count', session, (req, res) => {
  req.session.visits = (req.session.visits ?? 0) + 1;
  res.render('page', { user: 'user', visits: req.session.visits, items });
});
app.post('/upload', upload, (req, res) => {
  require('node:fs').unlink(req.file.path, () => res.json({ size: req.file.size }));
});

// The load ends in the middle of some uploads.
app.use((error, _req, res, _next) => res.status(500).end(error.message));

const server = app.listen(0, '127.0.0.1', () => console.log(String(server.address().port)));
