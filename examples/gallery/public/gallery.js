const problem = document.querySelector('#problem');

/** Gives whether the API did as it was asked. */
async function ask(method, figure, body) {
  const headers = body && { 'Content-Type': 'application/json' };
  const response = await fetch(`/api/pictures/${figure.dataset.id}`, { method, headers, body: JSON.stringify(body) });
  problem.hidden = response.ok;
  if (!response.ok) problem.textContent = (await response.json()).error;
  return response.ok;
}

document.querySelector('#upload').addEventListener('change', (event) => event.currentTarget.submit());

for (const figure of document.querySelectorAll('figure')) {
  figure
    .querySelector('input')
    .addEventListener('change', ({ target }) => ask('PATCH', figure, { title: target.value }));
  figure.querySelector('button').addEventListener('click', async () => {
    if (await ask('DELETE', figure)) figure.remove();
  });
}
