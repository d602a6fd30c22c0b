// Every page works without this. It checks a reply as it is typed, and a file's size before it is sent.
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

for (const form of document.querySelectorAll("form[data-checks]")) {
  const panel = document.getElementById("checks");
  let timer;
  let latest = 0;

  const check = async () => {
    const asked = ++latest;
    const body = new URLSearchParams(new FormData(form));
    const html = await fetch(form.dataset.checks, { method: "POST", body })
      .then((answer) => (answer.ok ? answer.text() : null))
      .catch(() => null);
    if (asked !== latest) return;
    if (html === null) panel.textContent = "The checks could not run. Press Check to see why.";
    // The server has escaped the author's text.
    else panel.innerHTML = html;
  };

  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(check, PAUSE_MS);
  });
}

for (const input of document.querySelectorAll("input[data-max-bytes]")) {
  input.addEventListener("change", () => {
    const isOver = input.files[0]?.size > Number(input.dataset.maxBytes);
    input.setCustomValidity(isOver ? "This file is over the size limit. Split it." : "");
  });
}
