// Every page works without this. It checks a reply and looks a customer up as they are typed,
// and checks a file's size before it is sent.
"use strict";

const PAUSE_MS = 400;

// The server writes times in the reader's zone, which only the browser knows.
const zone = `caseledger_zone=${encodeURIComponent(Intl.DateTimeFormat().resolvedOptions().timeZone)}`;
const isZoneKnown = () => document.cookie.split("; ").includes(zone);
if (!isZoneKnown()) {
  document.cookie = `${zone}; path=/console; max-age=31536000; samesite=lax`;
  const { zone: shown, reloads } = document.documentElement.dataset;
  if (isZoneKnown() && reloads !== undefined && !zone.endsWith(`=${encodeURIComponent(shown)}`)) location.reload();
}

// Gives a function that posts the form once typing pauses, and shows only the latest answer.
function asking(form, address, show) {
  let timer;
  let latest = 0;

  const ask = async () => {
    const asked = ++latest;
    const body = new URLSearchParams(new FormData(form));
    const html = await fetch(address, { method: "POST", body })
      .then((answer) => (answer.ok ? answer.text() : null))
      .catch(() => null);
    if (asked === latest) show(html);
  };

  return () => {
    clearTimeout(timer);
    timer = setTimeout(ask, PAUSE_MS);
  };
}

for (const form of document.querySelectorAll("form[data-checks]")) {
  const panel = document.getElementById("checks");
  const check = asking(form, form.dataset.checks, (html) => {
    if (html === null) panel.textContent = "The checks could not run. Press Check to see why.";
    // The server has escaped the author's text.
    else panel.innerHTML = html;
  });
  form.addEventListener("input", check);
}

for (const input of document.querySelectorAll("input[data-max-bytes]")) {
  input.addEventListener("change", () => {
    const isOver = input.files[0]?.size > Number(input.dataset.maxBytes);
    input.setCustomValidity(isOver ? "This file is over the size limit. Split it." : "");
  });
}

for (const panel of document.querySelectorAll("[data-look-up]")) {
  const form = panel.closest("form");
  const ask = asking(form, panel.dataset.lookUp, (html) => {
    if (html === null) return void (panel.textContent = "The look-up could not run. Press Look up to see why.");
    // An answer that arrives late must not take away the choice, or the keyboard's place.
    const [chosen, focused] = [":checked", ":focus"].map((state) => panel.querySelector(state)?.value);
    panel.innerHTML = html;
    for (const choice of panel.querySelectorAll("input")) {
      choice.checked = choice.value === chosen;
      if (choice.value === focused) choice.focus();
    }
  });
  for (const detail of form.querySelectorAll("[data-detail]")) detail.addEventListener("input", ask);
}

// A token is shown once, and the answer to a second click would replace the page that shows it.
for (const button of document.querySelectorAll("button[data-once]")) {
  button.form.addEventListener("submit", (event) => {
    if (event.submitter === button) setTimeout(() => (button.disabled = true));
  });
  addEventListener("pageshow", () => (button.disabled = false));
}
