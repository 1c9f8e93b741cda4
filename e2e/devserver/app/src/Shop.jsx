import Order from './Order.jsx';

export default function Shop() {
  return (
    <main>
      <h1>Bakery</h1>
      <Order loaf="Rye" />
    </main>
  );
}
