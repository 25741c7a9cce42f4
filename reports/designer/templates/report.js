"use strict";
// Everything here adds to a page that can be read without it.
const state = JSON.parse(document.getElementById("state").textContent);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function setUpReplay(replay) {
  const steps = all("li", replay);
  const slider = replay.querySelector("input");
  const show = () => {
    steps.forEach((step, index) => { step.hidden = index !== slider.valueAsNumber; });
    // Drawing hundreds of boards at once would stall a phone.
    const board = steps[slider.valueAsNumber].querySelector("template");
    if (replay.open) board?.replaceWith(board.content);
  };
  replay.addEventListener("toggle", show);
  slider.addEventListener("input", show);
  for (const button of all("[data-step]", replay)) {
    button.addEventListener("click", () => {
      slider.valueAsNumber += Number(button.dataset.step);
      show();
    });
  }
  replay.querySelector(".controls").hidden = false;
  show();
}

function setUpCopying(button) {
  const sentence = button.parentElement.querySelector(".sentence");
  button.hidden = false;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(sentence.textContent);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(sentence);
      button.textContent = "Selected";
    }
    setTimeout(() => { button.textContent = "Copy"; }, 1500);
  });
}

function picks() {
  return Object.fromEntries(all("fieldset :checked").map((input) => [input.name, input.value]));
}

function warning(danger, number, chosen) {
  const readings = { ...state.inForce, ...chosen };
  const holds = (set) => Object.entries(set).every(([question, one]) => readings[question] === one);
  if (!holds(danger.needs)) return [];
  const spell = (set) => Object.entries(set).map((pair) => pair.join("=")).join(" with ");
  const mend = danger.mends.find(holds);
  const line = document.createElement("p");
  const link = Object.assign(document.createElement("a"), {
    href: `#combination-${number}`,
    textContent: `combination ${number}`,
  });
  if (mend) {
    line.append(`${spell(mend)} should mend `, link, "; run verify on your decisions to be sure.");
  } else {
    line.className = "warning";
    const remedy = danger.mends.length ? ` Mend it with ${spell(danger.mends[0])}.` : "";
    line.append("✖ Dangerous: ", link, `. ${danger.title}.${remedy}`);
  }
  return [line];
}

function beyondTheSearch(chosen) {
  const changes = Object.entries(chosen).filter(([question, one]) => state.inForce[question] !== one);
  if (state.mostChanges === null || changes.length <= state.mostChanges) return [];
  return ["These picks go beyond the combinations that were searched; run verify on your decisions."];
}

function update() {
  const chosen = picks();
  const lines = Object.entries(chosen).map(([question, one]) => `${question} = "${one}"\n`);
  document.getElementById("decisions-text").value = state.decisions + lines.join("");
  document.getElementById("tally").textContent = `${lines.length} of ${all("fieldset").length} decided`;
  document.getElementById("warnings").replaceChildren(
    ...state.dangers.flatMap((danger, index) => warning(danger, index + 1, chosen)),
    ...beyondTheSearch(chosen),
  );
  for (const fieldset of all("fieldset")) {
    fieldset.querySelector(".undo").hidden = !(fieldset.dataset.question in chosen);
  }
  document.getElementById("tray").hidden = !lines.length;
}

function save() {
  const file = new Blob([document.getElementById("decisions-text").value], { type: "application/toml" });
  const link = document.createElement("a");
  Object.assign(link, { href: URL.createObjectURL(file), download: "decisions.toml" }).click();
}

function setUpDeciding() {
  // Picks outlive a reload where the browser allows storage; the page works without it.
  const key = `popcheck picks ${location.pathname} ${state.ruleset}`;
  const changed = () => {
    update();
    try { localStorage.setItem(key, JSON.stringify(picks())); } catch {}
  };
  try {
    const earlier = JSON.parse(localStorage.getItem(key)) ?? {};
    for (const input of all("fieldset input")) input.checked = earlier[input.name] === input.value;
  } catch {}
  for (const fieldset of all("fieldset")) {
    fieldset.addEventListener("change", changed);
    fieldset.querySelector(".undo").addEventListener("click", () => {
      const input = fieldset.querySelector(":checked");
      input.checked = false;
      input.focus();
      changed();
    });
  }
  document.getElementById("save").addEventListener("click", save);
  update();
}

function setUpPrinting() {
  let opened = [];
  addEventListener("beforeprint", () => {
    opened = all(".replay:not([open])");
    for (const replay of opened) replay.open = true;
  });
  addEventListener("afterprint", () => {
    for (const replay of opened) replay.open = false;
  });
}

all(".replay").forEach(setUpReplay);
all(".copy").forEach(setUpCopying);
if (document.getElementById("tray")) setUpDeciding();
setUpPrinting();
