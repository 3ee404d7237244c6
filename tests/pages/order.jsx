// A React form that reports its state, and a list that reuses its nodes.
import { useState } from "react";
import { createRoot } from "react-dom/client";

function Order() {
  const [order, setOrder] = useState({ name: "old", day: "", size: "s", gift: false, note: "old note", digits: "" });
  const [items, setItems] = useState(["milk", "eggs"]);
  const set = (field, value) => setOrder((order) => ({ ...order, [field]: value }));
  const bound = (field) => ({
    "aria-label": field,
    value: order[field],
    onChange: (event) => set(field, event.target.value),
  });
  return (
    <main>
      <input {...bound("name")} />
      <input {...bound("day")} type="date" />
      <input {...bound("digits")} onChange={(event) => set("digits", event.target.value.replace(/\D/g, ""))} />
      <select {...bound("size")}>
        <option value="s">Small</option>
        <option value="l">Large</option>
      </select>
      <input type="checkbox" checked={order.gift} onChange={(event) => set("gift", event.target.checked)} />
      <div
        aria-label="note"
        contentEditable
        suppressContentEditableWarning
        onInput={(event) => set("note", event.currentTarget.textContent)}
      >
        old note
      </div>
      <div onClick={() => window.report(JSON.stringify(order))}>Send</div>
      <button onClick={() => setItems(items.toReversed())}>Reverse</button>
      {items.map((item, index) => (
        <div key={index}>
          {item} <button onClick={() => window.report(item)}>Remove</button>
        </div>
      ))}
    </main>
  );
}

createRoot(document.getElementById("root")).render(<Order />);
