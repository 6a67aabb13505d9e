import { authenticate } from '../models/users.js';

const isText = (value, shortest, longest) =>
  typeof value === 'string' && value.trim().length >= shortest && value.length <= longest;

export const login = {
  get: (req) => ({ name: req.signedCookies.lastName || '' }),

  async post(req, res) {
    const { name, password } = req.body ?? {};
    if (!isText(name, 1, 60) || !isText(password, 8, 200)) {
      res.status(422);
      return { name, problem: 'Give a name, and a password of at least 8 characters.' };
    }
    if (!(await authenticate(name.trim(), password))) {
      res.status(403);
      return { name, problem: 'That is not the password for this name.' };
    }
    // A new id, so that one which was known before the log-in is of no use.
    await req.session.regenerate();
    req.session.user = name.trim();
    res.cookie('lastName', name.trim(), { signed: true, httpOnly: true, sameSite: 'lax', maxAge: 365 * 864e5 });
    res.redirect(303, '/');
  },
};

export const logout = {
  async post(req, res) {
    await req.session.destroy();
    res.redirect(303, '/account/login');
  },
};
