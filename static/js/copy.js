// A button with data-copy copies the text area that it names.

async function copy(field) {
  try {
    await navigator.clipboard.writeText(field.value);
    return true;
  } catch {
    // Browsers offer the clipboard only to https pages and to this computer's own.
    field.closest("details")?.setAttribute("open", "");
    field.select();
    return document.execCommand("copy");
  }
}

for (const button of document.querySelectorAll("[data-copy]")) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    const copied = await copy(document.getElementById(button.dataset.copy));
    button.parentElement.querySelector(".copied").textContent = copied
      ? "✓ Copied"
      : "It is selected below. Copy it from there.";
  });
}
