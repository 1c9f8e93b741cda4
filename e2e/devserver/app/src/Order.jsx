import { useState } from 'react';

export default function Order({ loaf, address }) {
  const [count, setCount] = useState(0);

  function deliver() {
    // No address is ever given.
    console.log(address.street);
  }

  return (
    <section aria-label="Order">
      <p>{count} × {loaf}</p>
      <button className="add" onClick={() => setCount(count + 1)}>Add one</button>
      <button onClick={deliver}>Deliver</button>
    </section>
  );
}
