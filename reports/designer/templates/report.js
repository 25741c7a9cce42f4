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
  const words = button.closest(".copyable").querySelector(".words");
  button.hidden = false;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(words.textContent);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(words);
      button.textContent = "Selected";
    }
    setTimeout(() => { button.textContent = "Copy"; }, 1500);
  });
}

function reveal(hash) {
  const target = document.getElementById(decodeURIComponent(hash.slice(1)));
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) {
    fold.open = true;
  }
  // A mark is shown with its sentence.
  (target?.closest(".line") ?? target)?.scrollIntoView();
  if (target?.getBoundingClientRect().top > innerHeight / 2) target.scrollIntoView();
}

function setUpLinks() {
  for (const link of all('a[href^="#"]')) {
    link.addEventListener("click", () => setTimeout(() => reveal(link.hash)));
  }
  addEventListener("hashchange", () => reveal(location.hash));
  reveal(location.hash);
}

function setUpPhones() {
  // There an edit shows its sentence and its fault, so that three fit on the first screen.
  const narrow = matchMedia("screen and (max-width: 46rem)");
  const fold = (closed) => { for (const remedy of all(".remedy")) remedy.open = !closed; };
  narrow.addEventListener("change", () => fold(narrow.matches));
  addEventListener("beforeprint", () => fold(false));
  addEventListener("afterprint", () => fold(narrow.matches));
  fold(narrow.matches);
}

const questions = all("fieldset").map((fieldset) => fieldset.dataset.question);
const radios = (question) => all("input[type=radio]").filter((input) => input.name === question);

function picks() {
  return Object.fromEntries(all("input[type=radio]:checked").map((it) => [it.name, it.value]));
}

function dangersOf(chosen) {
  const readings = { ...state.inForce, ...chosen };
  const holds = (set) => Object.entries(set).every(([question, one]) => readings[question] === one);
  // The search took the earlier decisions as given, and knows nothing of other ones.
  if (!holds(state.decided)) return [];
  const numbered = state.dangers.map((danger, index) => ({ ...danger, number: index + 1 }));
  return numbered.filter((danger) => holds(danger.needs));
}

function warning(danger) {
  const line = Object.assign(document.createElement("p"), { className: "warning" });
  const link = Object.assign(document.createElement("a"), {
    href: `#combination-${danger.number}`,
    textContent: "See how",
  });
  link.addEventListener("click", () => reveal(link.hash));
  const remedy = danger.remedy ? ` To mend it, pick: “${danger.remedy}”` : "";
  line.append(`✖ These picks break the game. ${danger.title}.${remedy} `, link);
  return line;
}

function beyondTheSearch(chosen) {
  const changed = questions.filter((it) => (chosen[it] ?? state.inForce[it]) !== state.inForce[it]);
  const tooMany = state.mostChanges !== null && changed.length > state.mostChanges;
  if (!tooMany && !changed.some((question) => question in state.decided)) return [];
  return ["This report has not checked these picks. Save them, and run the check again."];
}

function decisionsFile(chosen, dangers) {
  // A line that is changed stays as a comment, and every other line stays as it is.
  const isKept = (it) => !questions.includes(it) || chosen[it] === state.decided[it];
  const lines = state.lines.map(([line, question]) => (isKept(question) ? line : `# was: ${line}`));
  const key = (name) => (/^[\w-]+$/.test(name) ? name : JSON.stringify(name));
  for (const [question, one] of Object.entries(chosen)) {
    if (one !== state.decided[question]) lines.push(`${key(question)} = ${JSON.stringify(one)}`);
  }
  for (const { title } of dangers) {
    lines.push(`${state.warning}these break the game. ${title.replace(/\p{Cc}/gu, " ")}.`);
  }
  return `${lines.join("\n")}\n`;
}

function update() {
  const chosen = picks();
  const dangers = dangersOf(chosen);
  const left = questions.filter((question) => !(question in chosen));
  document.getElementById("decisions-text").value = decisionsFile(chosen, dangers);
  document.getElementById("tally").textContent =
    `${questions.length - left.length} of ${questions.length} decided`;
  document.querySelector("#undecided summary").textContent = `Still undecided: ${left.length}`;
  document.getElementById("warnings").replaceChildren(
    ...dangers.map(warning),
    ...beyondTheSearch(chosen),
  );
  for (const part of all("[data-question]")) {
    const isDecided = part.dataset.question in chosen;
    if (part.matches("li")) part.hidden = isDecided;
    else (part.querySelector(".undo") ?? part).hidden = !isDecided;
  }
  document.getElementById("usual").hidden = !left.length;
  document.getElementById("tray").hidden = questions.every((it) => chosen[it] === state.decided[it]);
}

// Each pick is stored by itself, so that two tabs never overwrite one another. It lapses once the
// page is rebuilt with another decision on its question. The page also works without storage.
const storageKey = (question) => `popcheck ${location.pathname} ${state.ruleset} ${question}`;

function remember(question) {
  const entry = { pick: picks()[question] ?? null, over: state.decided[question] ?? null };
  try { localStorage.setItem(storageKey(question), JSON.stringify(entry)); } catch {}
}

function recall() {
  for (const question of questions) {
    try {
      const entry = JSON.parse(localStorage.getItem(storageKey(question)));
      if (entry?.over !== (state.decided[question] ?? null)) continue;
      for (const input of radios(question)) input.checked = input.value === entry.pick;
    } catch {}
  }
  update();
}

function pick(question, reading) {
  for (const input of radios(question)) input.checked = input.value === reading;
  remember(question);
}

function save() {
  recall();
  const file = new Blob([document.getElementById("decisions-text").value], { type: "application/toml" });
  const link = document.createElement("a");
  Object.assign(link, { href: URL.createObjectURL(file), download: "decisions.toml" }).click();
}

function setUpDeciding() {
  for (const input of all("input[type=radio]")) {
    input.addEventListener("change", () => { remember(input.name); recall(); });
  }
  for (const fieldset of all("fieldset")) {
    fieldset.querySelector(".undo").addEventListener("click", () => {
      pick(fieldset.dataset.question, null);
      fieldset.querySelector("input").focus();
      recall();
    });
  }
  document.getElementById("usual").addEventListener("click", () => {
    recall();
    for (const it of questions) if (!(it in picks())) pick(it, state.inForce[it]);
    update();
  });
  for (const button of all(".save")) button.addEventListener("click", save);
  addEventListener("storage", recall);
  addEventListener("focus", recall);
  document.getElementById("deciding").hidden = false;
  recall();
}

all(".replay").forEach(setUpReplay);
all(".copy").forEach(setUpCopying);
if (questions.length) setUpDeciding();
setUpPhones();
setUpLinks();
