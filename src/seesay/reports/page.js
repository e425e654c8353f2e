const cards = document.getElementById("cards");
const firstOrder = [...cards.children];

document.getElementById("order").addEventListener("change", ({ target }) => {
  const sorted = [...firstOrder].sort((one, other) => other.dataset[target.value] - one.dataset[target.value]);
  for (const card of sorted) cards.append(card);
});
