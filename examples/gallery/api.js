// /api/pictures. An edit is JSON, `{"title": "..."}`, or XML, `<picture><title>...</title></picture>`.

import web from 'rondo:web';
import * as Pictures from './models/pictures.js';

export const pictures = {
  async index(req, res) {
    res.json(await Pictures.list(req.session.user));
  },

  async show(req, res) {
    res.json(await Pictures.find(req.session.user, req.params.id));
  },

  async update(req, res) {
    const title = (req.body?.picture ?? req.body)?.title;
    if (typeof title !== 'string' || title.trim() === '') throw web.httpError(422, 'A picture needs a title.');
    res.json(await Pictures.retitle(req.session.user, req.params.id, title));
  },

  async destroy(req, res) {
    await Pictures.remove(req.session.user, req.params.id);
    res.sendStatus(204);
  },
};
