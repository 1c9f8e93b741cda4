import { createRoot } from 'react-dom/client';
import { createApp } from 'vue';
import Hours from './Hours.vue';
import Shop from './Shop.jsx';
import './shop.css';

createRoot(document.getElementById('shop')).render(<Shop />);
createApp(Hours).mount('#hours');
