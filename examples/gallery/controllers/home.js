import * as Pictures from '../models/pictures.js';

export async function index(req) {
  return { pictures: await Pictures.list(req.session.user) };
}

export const upload = {
  async post(req, res) {
    await Pictures.add(req.session.user, req.files ?? []);
    res.redirect(303, '/');
  },
};
