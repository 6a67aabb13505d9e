import * as Pictures from '../../models/pictures.js';

/** `?download` saves the picture under its title. */
export async function GET(req, res) {
  const { id, title, format } = await Pictures.find(req.session.user, req.params.id);
  const file = Pictures.fileOf(req.session.user, id);
  res.type(format).set('Cache-Control', 'private, max-age=3600');
  if ('download' in req.query) res.download(file, `${title}.${format}`);
  else res.sendFile(file);
}
