// The reviewer's form follows the chosen provider.

const provider = document.querySelector("select[name=provider]");

function follow() {
  const { dataset } = provider.selectedOptions[0];
  provider.form.elements.model.placeholder = dataset.example;
  provider.form.elements.api_base.required = "needsAddress" in dataset;
}

provider.addEventListener("change", follow);
follow();
