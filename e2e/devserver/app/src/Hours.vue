<script setup>
import { ref } from 'vue';

const open = ref(false);
function toggle() {
  open.value = !open.value;
}
</script>

<template>
  <button @click="toggle">Hours</button>
  <p v-if="open">From six</p>
</template>
